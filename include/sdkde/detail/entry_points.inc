// The functions that hold most of the code. SDKDE_INSTANCE is `template` or `extern template`.

namespace sdkde::detail {

SDKDE_INSTANCE Engines gaussian_engines<>(const Sources&);
SDKDE_INSTANCE Engines radial_engines<>(const Sources&);
SDKDE_INSTANCE Engines gaussian_self_engines<>(const Sources&);
SDKDE_INSTANCE Bandwidth decorrelated<>(const Bandwidth&, const std::vector<Axis>&);

SDKDE_INSTANCE std::shared_ptr<const Estimate> make_estimate<>(Model, bool);
SDKDE_INSTANCE const Bandwidth& bandwidth_of<>(const Estimate&);
SDKDE_INSTANCE MatrixXd draws_from<>(const Estimate&, Index, std::uint64_t);
SDKDE_INSTANCE const Cumulative<>& cumulative_of<>(const Estimate&);
SDKDE_INSTANCE VectorXd log_pdf_of<>(const Estimate&, Points);
SDKDE_INSTANCE VectorXd leave_one_out_of<>(const Estimate&);
SDKDE_INSTANCE VectorXd cdf_of<>(const Estimate&, Points);
SDKDE_INSTANCE VectorXd quantiles_of<>(const Estimate&, VectorXd);
SDKDE_INSTANCE MatrixXd intervals_of<>(const Estimate&, double);
SDKDE_INSTANCE std::vector<MatrixXd> contours_of<>(const Estimate&, double);
SDKDE_INSTANCE double probability_of<>(const Estimate&, const VectorXd&, const VectorXd&);
SDKDE_INSTANCE double entropy_of<>(const Estimate&);
SDKDE_INSTANCE double divergence_of<>(const Estimate&, const Estimate&);
SDKDE_INSTANCE std::shared_ptr<const Basins<>> basins_of<>(const Estimate&);
SDKDE_INSTANCE MatrixXd confidence_band_of<>(const Estimate&, Points, double);
SDKDE_INSTANCE double log_level_of<>(const Estimate&, double);
SDKDE_INSTANCE MatrixXd modes_of<>(const Estimate&);
SDKDE_INSTANCE MatrixXd mean_centres<>(const Model&);
SDKDE_INSTANCE VectorXd mean_of<>(const Model&);
SDKDE_INSTANCE MatrixXd covariance_of<>(const Model&);
SDKDE_INSTANCE Grid grid_over<>(const Model&, Index);
SDKDE_INSTANCE Model marginal_of<>(const Model&, const Axes&);
SDKDE_INSTANCE Model conditional_of<>(const Model&, const Axes&, const VectorXd&);
SDKDE_INSTANCE void save<>(const Model&, std::ostream&);
SDKDE_INSTANCE Model load<>(std::istream&, SummedKernel (*)(Index), const Options&);

SDKDE_INSTANCE Preprocessed preprocessed<>(const Sample&, const FitContext&);
SDKDE_INSTANCE Sample unfolded<>(const Preprocessed&);
SDKDE_INSTANCE MixturePath<> mixture_path<>(const Sample&, const Whitening&, const Job&);
SDKDE_INSTANCE MatrixXd empirical_score<>(const Sample&, const Bandwidth&, const Options&, Points,
                                          SelfTerm, EngineMaker);
SDKDE_INSTANCE std::shared_ptr<const FlowModel> fit_flow<>(const Sample&, const FitContext&);
SDKDE_INSTANCE Bandwidth mode_shape<>(const Preprocessed&, const FitContext&);
SDKDE_INSTANCE double sheather_jones<>(const Sample&, Index, double, const FitContext&);

SDKDE_INSTANCE SelectionContext selection_context<>(const Sample&, const SummedKernel&,
                                                    std::shared_ptr<const ScoreFitter>,
                                                    const FitContext&, bool);
SDKDE_INSTANCE AutoSelection select_automatically<>(const Sample&, const SelectionContext&);
SDKDE_INSTANCE const MixedMethod* mixed_method<>();
SDKDE_INSTANCE std::optional<Model> warm_refit<>(const Model&, const Sample&);
SDKDE_INSTANCE Model build<>(const Bandwidth&, const SelectionContext&, const Placement&);
SDKDE_INSTANCE Model build<>(const AutoSelection&, const SelectionContext&, const Placement&);
SDKDE_INSTANCE Model build<>(const std::vector<LocalBandwidth>&, const SelectionContext&,
                             const Placement&);

}  // namespace sdkde::detail
